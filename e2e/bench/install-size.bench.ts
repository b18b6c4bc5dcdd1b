import { lstatSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../support/cli.ts";
import { pack, projectWith } from "../support/npm.ts";
import type { Row } from "./measure.ts";

export default async function installSize(): Promise<Row[]> {
  const modules = join(await projectWith(await pack(ROOT, "--ignore-scripts")), "node_modules");
  const files = readdirSync(modules, { recursive: true, encoding: "utf8" }).map((file) =>
    lstatSync(join(modules, file)),
  );
  const megabytes = (size: (file: (typeof files)[number]) => number): number =>
    files.reduce((sum, file) => sum + size(file), 0) / 1e6;
  const packages = Object.keys(JSON.parse(readFileSync(join(modules, ".package-lock.json"), "utf8")).packages);
  return [
    {
      measure: "Installed size on disk",
      ours: megabytes(({ blocks }) => blocks * 512),
      unit: "MB",
      baseline: `${megabytes((file) => (file.isFile() ? file.size : 0)).toFixed(1)} MB in ${files.length} files and folders`,
      goal: { atMost: 10 },
    },
    {
      measure: "Installed packages",
      ours: packages.length,
      baseline: packages.map((path) => path.replace("node_modules/", "")).join(", "),
      goal: { atMost: 5 },
    },
  ];
}
