// Usage: healthy.cjs PORT. Stands in for a program by passing its health check, and does none of its work.
require("node:http")
  .createServer((_, response) => response.end())
  .listen(Number(process.argv[2]), "127.0.0.1");
process.on("SIGTERM", () => process.exit());
