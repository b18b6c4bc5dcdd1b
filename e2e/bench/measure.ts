/** One line of `npm run bench`. Every figure is a ratio to a baseline from the same run, or a size. */
export interface Row {
  measure: string;
  ours: number;
  unit?: string;
  /** The raw figures behind the ratio, such as "bare 41 µs, ours 55 µs". */
  baseline: string;
  /** The same measure for the best peer, where it can be run. */
  peer?: { name: string; value: number };
  goal: { atLeast: number } | { atMost: number };
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
}

/** Milliseconds of this process's CPU that `work` takes. */
async function cpuMs(work: () => unknown): Promise<number> {
  const before = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

/** How the cost grows when the input grows tenfold. `prepare` builds the input and returns the work to measure. */
export async function growthRow(measure: string, size: number, prepare: (size: number) => () => unknown): Promise<Row> {
  const [small, large] = [prepare(size), prepare(size * 10)];
  await large();
  const smallRuns: number[] = [];
  const largeRuns: number[] = [];
  for (let round = 0; round < 5; round++) {
    smallRuns.push(await cpuMs(small));
    largeRuns.push(await cpuMs(large));
  }
  const [smallMs, largeMs] = [median(smallRuns), median(largeRuns)];
  return {
    measure: `${measure}: CPU at ${size * 10} ÷ at ${size}`,
    ours: largeMs / smallMs,
    baseline: `${smallMs.toFixed(1)} ms, ${largeMs.toFixed(1)} ms`,
    goal: { atMost: 20 },
  };
}
