// The keywords that look inside objects and arrays.
import { isObject, type JsonObject, objectAt } from "../json/json.ts";
import { briefly } from "../json/problem.ts";
import { compilePattern, type Matcher } from "./pattern.ts";
import type { Check, Key, Keyword, ValidationRun } from "./run.ts";

const required: Keyword = (names) => {
  if (!Array.isArray(names)) return undefined;
  const wanted = names.filter((name) => typeof name === "string");
  return forObjects((value, run) => {
    for (const name of wanted) if (!holds(value, name)) run.fail("is missing", name);
  });
};

const dependencies: Keyword = (byName, schema, compile) => {
  const checks = Object.entries(objectAt(byName)).map(([name, need]) => ({
    name,
    check: required(need, schema, compile) ?? compile(need),
  }));
  return forObjects((value, run, evaluated) => {
    for (const { name, check } of checks) if (holds(value, name)) check(value, run, evaluated);
  });
};

const tuple: Keyword = (schemas, _, compile) => {
  if (!Array.isArray(schemas)) return undefined;
  const checks = schemas.map(compile);
  return (value, run, evaluated) => {
    if (!Array.isArray(value)) return;
    for (const [index, check] of checks.slice(0, value.length).entries()) {
      evaluated?.add(index);
      run.descend(index, check, value[index]);
    }
  };
};

export const CONTAINER_KEYWORDS: Record<string, Keyword> = {
  required,
  dependencies,
  dependentRequired: dependencies,
  dependentSchemas: dependencies,

  properties(byName, _, compile) {
    const checks = new Map(Object.entries(objectAt(byName)).map(([name, schema]) => [name, compile(schema)]));
    return eachProperty((name) => checks.get(name));
  },

  patternProperties(byPattern, _, compile) {
    const checks = patternsOf(byPattern).map(({ pattern, matcher, schema }) => {
      const check = compile(schema);
      return eachProperty((name, run) => (run.matches(pattern, matcher, name) ? check : undefined));
    });
    return (value, run, evaluated) => {
      for (const check of checks) check(value, run, evaluated);
    };
  },

  additionalProperties(argument, schema, compile) {
    const check = compile(argument);
    const named = new Set(Object.entries(objectAt(schema.properties)).map(([name]) => name));
    const patterns = patternsOf(schema.patternProperties);
    return eachProperty((name, run) =>
      named.has(name) || patterns.some(({ pattern, matcher }) => run.matches(pattern, matcher, name))
        ? undefined
        : check,
    );
  },

  unevaluatedProperties(argument, _, compile) {
    const check = compile(argument);
    return eachProperty((name, _run, evaluated) => (evaluated?.has(name) ? undefined : check));
  },

  propertyNames(argument, _, compile) {
    const check = compile(argument);
    return forObjects((value, run) => {
      for (const name of Object.keys(value)) {
        const [fault] = run.attempt(check, name);
        if (fault) run.fail(`has a name that ${fault.complaint}`, name);
      }
    });
  },

  prefixItems: tuple,
  items: (argument, schema, compile) =>
    tuple(argument, schema, compile) ??
    itemsFrom(Array.isArray(schema.prefixItems) ? schema.prefixItems.length : 0, compile(argument)),
  additionalItems: (argument, { items }, compile) =>
    Array.isArray(items) ? itemsFrom(items.length, compile(argument)) : undefined,
  unevaluatedItems: (argument, _, compile) => itemsFrom(0, compile(argument), true),

  contains(argument, { minContains, maxContains }, compile) {
    const check = compile(argument);
    const min = typeof minContains === "number" ? minContains : 1;
    return (value, run, evaluated) => {
      if (!Array.isArray(value)) return;
      const matching = [...value.keys()].filter((index) => run.attempt(check, value[index]).length === 0);
      for (const index of matching) evaluated?.add(index);
      const found = `has ${matching.length} of the items that "contains" describes`;
      if (matching.length < min) run.fail(`${found}, expected at least ${min}`);
      if (typeof maxContains === "number" && matching.length > maxContains) {
        run.fail(`${found}, expected at most ${briefly(maxContains)}`);
      }
    };
  },
};

/** A property set to `undefined` in code is not there once the value is JSON. */
function holds(value: JsonObject, name: string): boolean {
  return value[name] !== undefined && Object.hasOwn(value, name);
}

function patternsOf(byPattern: unknown): { pattern: string; matcher: Matcher | undefined; schema: unknown }[] {
  return Object.entries(objectAt(byPattern)).map(([pattern, schema]) => ({
    pattern,
    matcher: compilePattern(pattern),
    schema,
  }));
}

function forObjects(check: (value: JsonObject, run: ValidationRun, evaluated?: Set<Key>) => void): Check {
  return (value, run, evaluated) => {
    if (isObject(value)) check(value, run, evaluated);
  };
}

function eachProperty(checkFor: (name: string, run: ValidationRun, evaluated?: Set<Key>) => Check | undefined): Check {
  return forObjects((value, run, evaluated) => {
    for (const name of Object.keys(value)) {
      const check = value[name] === undefined ? undefined : checkFor(name, run, evaluated);
      if (!check) continue;
      evaluated?.add(name);
      run.descend(name, check, value[name]);
    }
  });
}

function itemsFrom(start: number, check: Check, skipEvaluated = false): Check {
  return (value, run, evaluated) => {
    if (!Array.isArray(value)) return;
    for (let index = start; index < value.length; index++) {
      if (skipEvaluated && evaluated?.has(index)) continue;
      evaluated?.add(index);
      run.descend(index, check, value[index]);
    }
  };
}
