import fc from "fast-check";
import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { Backlog } from "./backlog.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

it("does each job once and in order, and leaves no timer behind", () => {
  const step = fc.oneof(fc.constantFrom("add", "add", "postpone", "finish"), fc.nat(6));
  fc.assert(
    fc.property(fc.array(step, { maxLength: 60 }), (steps) => {
      const backlog = new Backlog();
      const [added, done] = [[], []];
      for (const [index, each] of steps.entries()) {
        if (each === "add") {
          added.push(index);
          backlog.add(() => done.push(index));
        } else if (typeof each === "number") vi.advanceTimersByTime(each);
        else backlog[each]();
        expect(done).toEqual(each === "finish" ? added : added.slice(0, done.length));
      }
      vi.advanceTimersByTime(10);
      expect([done, vi.getTimerCount()]).toEqual([added, 0]);
    }),
    { seed: 1, numRuns: 300 },
  );
});

it("waits while the run is busy, but holds no more than a thousand jobs", () => {
  const backlog = new Backlog();
  let done = 0;
  const addWhileBusy = () => {
    backlog.postpone();
    backlog.add(() => done++);
    vi.advanceTimersByTime(1);
  };
  for (let count = 0; count < 1000; count++) addWhileBusy();
  expect(done).toBe(0);
  addWhileBusy();
  expect(done).toBe(1001);
});

it("keeps a job's error for whoever asks it to finish", () => {
  const backlog = new Backlog();
  backlog.add(() => {
    throw new Error("A listener failed.");
  });
  vi.advanceTimersByTime(10);
  expect(() => backlog.finish()).toThrow("A listener failed.");
});
