// Preloaded into both sides of a comparison. It says how much CPU the process has used, at its end or when asked.
function report() {
  const { user, system } = process.cpuUsage();
  require("node:fs").writeSync(2, `cpu ${(user + system) / 1000}\n`);
}
process.on("exit", report);
process.on("SIGUSR2", report);
