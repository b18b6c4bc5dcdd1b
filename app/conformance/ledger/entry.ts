/** One thing that the specification requires of servers, in our words, and what becomes of it. */
export interface Requirement {
  text: string;
  /** The rules that check it. They give its level and its revisions. */
  rules?: string[];
  /** Why no client could tell whether it is kept. */
  unobservable?: string;
  /** Why it is not checked, though a breach could be seen. */
  unchecked?: string;
}

export interface Topic {
  title: string;
  requirements: Requirement[];
}

export const INTERNAL = "It happens inside the server.";
export const JUDGEMENT = "It takes a person's judgement.";
export const DOCUMENTATION = "It is about documentation.";
export const TWO_USERS = "It takes the credentials of two users.";
export const LOAD = "Showing it takes a load test, and no rate is given.";
export const ATTACK = "Showing it takes an attack on the server.";

export function checked(text: string, ...rules: string[]): Requirement {
  return { text, rules };
}

export function unobservable(text: string, reason: string): Requirement {
  return { text, unobservable: reason };
}

export function unchecked(text: string, reason: string): Requirement {
  return { text, unchecked: reason };
}
