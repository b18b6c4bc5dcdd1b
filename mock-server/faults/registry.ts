import { AUTH_FAULTS } from "../auth/faults.ts";
import type { Fault } from "./fault.ts";
import { HOST_FAULTS } from "./host-limits.ts";
import { NETWORK_FAULTS } from "./network.ts";

export const FAULTS: readonly Fault[] = [...HOST_FAULTS, ...AUTH_FAULTS, ...NETWORK_FAULTS];

export function findFault(id: string): Fault | undefined {
  return FAULTS.find((fault) => fault.id === id);
}
