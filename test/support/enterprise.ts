import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer, request as forward } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { Forge } from "./github";
import { TOKEN } from "./github-api";
import { BARE_ENV, type Files, Repository } from "./repository";
import type { World } from "./world";

export interface Enterprise {
  forge: Forge;
  url: string;
  /** A colleague's clone, on main. */
  clone: Repository;
}

/** The stand-in for GitHub as a company's server has it: the API under /api/v3, and git behind the same token. */
export async function startEnterprise(t: Parameters<typeof World.empty>[0], atBase: Files = {}): Promise<Enterprise> {
  const forge = await Forge.withPull(t, atBase);
  const { api, remote, world } = forge;
  const server = createServer(async (request, response) => {
    const { method, headers, url = "" } = request;
    // What the editor's sign-in asks of a token.
    if (["/api/v3", "/api/v3/user"].includes(url) && headers.authorization === `token ${TOKEN}`) {
      response.writeHead(200, { "x-oauth-scopes": "repo" }).end(JSON.stringify({ id: 1, login: "colleague" }));
    } else if (url.startsWith("/api/v3/")) {
      const onward = forward(api.url + url.slice("/api/v3".length), { method, headers }, (answer) =>
        answer.pipe(response.writeHead(answer.statusCode ?? 500, answer.headers)),
      );
      request.pipe(onward);
    } else if (api.isPublic || headers.authorization === `Basic ${btoa(`x-access-token:${TOKEN}`)}`) {
      const [path, query] = url.replace(/^\/team\/shop(\.git)?/, "").split("?");
      const env = {
        ...{ ...BARE_ENV, GIT_PROJECT_ROOT: remote.root, GIT_HTTP_EXPORT_ALL: "1", PATH_INFO: path },
        ...{ QUERY_STRING: query, REQUEST_METHOD: method, CONTENT_TYPE: headers["content-type"] },
        ...{ HTTP_CONTENT_ENCODING: headers["content-encoding"], GIT_PROTOCOL: String(headers["git-protocol"]) },
      };
      const git = spawn("git", ["http-backend"], { env });
      request.pipe(git.stdin.on("error", () => {}));
      const output = await buffer(git.stdout);
      const end = output.indexOf("\r\n\r\n");
      const type = /^Content-Type: (.*)/m.exec(output.toString("latin1", 0, end))?.[1] ?? "text/plain";
      response.writeHead(200, { "content-type": type }).end(output.subarray(end + 4));
    } else response.writeHead(401, { "www-authenticate": 'Basic realm="GitHub"' }).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const clone = new Repository(`${world.folder}/colleague`);
  world.repo.git("clone", "--no-local", "--single-branch", remote.root, clone.root);
  clone.git("remote", "set-url", "origin", `${url}/team/shop.git`);
  return { forge, url, clone };
}
