import { createServer } from "node:http";

export function listen(handle) {
  const server = createServer((request, response) =>
    handle(request, response, new URL(request.url, "http://localhost")),
  );
  server.listen(0, "127.0.0.1", () => console.log(`listening on ${server.address().port}`));
}
