import assert from "node:assert/strict";
import { test } from "node:test";
import { pullNameIn } from "../../src/engine";
import { hasOwnApi, serverAt } from "../../src/engine/app/pull-requests/servers";
import { openRepository } from "../../src/engine/subject/git";
import { remotesOf } from "../../src/engine/subject/pull-request/remotes";
import { BARE_ENV } from "../support/repository";
import { World } from "../support/world";

test("a pull request is named as people paste it, and found by the remotes in gh's order", async (t) => {
  const named = (text: string): string => {
    const { number = "", project } = pullNameIn(text) ?? {};
    return [project?.host, project?.name, number].filter(Boolean).join(" ");
  };
  const page = "github.com/team/shop/pull/12";
  for (const text of [page, `https://www.${page}/files?w=1#r3`, ` <https://${page}> `, `https://${page}.diff`])
    assert.equal(named(text), "github.com team/shop 12");
  assert.deepEqual(["12", "#12", "team/shop#12"].map(named), ["12", "12", "team/shop 12"]);
  for (const text of ["", "0", "-1", "1e3", "topic", `${page}x`, "github.com/team/shop/issues/12"])
    assert.equal(named(text), "");

  const { repo } = await World.empty(t);
  repo.git("config", "url.https://git.example.com:8443/.insteadOf", "work:");
  const addresses = {
    disk: "/srv/shop",
    origin: "git@github.com-me:me/shop.git",
    upstream: "https://me:password@GitHub.com/team/shop.git/",
    port: "ssh://git@ssh.github.com:443/team/.github",
    short: "work:team/shop",
  };
  for (const [name, address] of Object.entries(addresses)) repo.git("remote", "add", name, address);
  repo.git("config", "remote.port.gh-resolved", "base");
  const remotes = await remotesOf(await openRepository({ path: "git", env: BARE_ENV }, repo.root));
  assert.deepEqual(
    remotes.map(({ name, projects }) => [name, ...Object.values(projects.at(-1) ?? {})].join(" ")),
    [
      ...["port github.com team/.github", "upstream github.com team/shop", "origin github.com me/shop"],
      ...["disk", "short git.example.com team/shop"],
    ],
  );
});

test("a token is for one host, and a remote makes no host a GitHub", () => {
  const tokens = { GH_TOKEN: "gh", GITHUB_TOKEN: "actions", GH_ENTERPRISE_TOKEN: "company" };
  const at = (host: string, env: object = {}, inEditor?: string): string => {
    const server = serverAt(host, { ...tokens, ...env }, inEditor);
    return server ? `${server.api} ${server.token ?? "-"}${hasOwnApi(server) ? "" : " no sign-in"}` : "unknown";
  };
  const job = { GITHUB_SERVER_URL: "https://git.example", GITHUB_API_URL: "https://git.example/api/v3" };
  assert.equal(at("github.com"), "https://api.github.com gh");
  assert.equal(at("github.com", { GH_TOKEN: " " }), "https://api.github.com actions");
  assert.equal(at("team.ghe.com"), "https://api.team.ghe.com gh");
  assert.equal(at("git.example", { GH_HOST: "git.example" }), "https://git.example/api/v3 company");
  assert.equal(at("git.example", {}, "https://git.example"), "https://git.example/api/v3 -");
  assert.equal(at("git.example", job), "https://git.example/api/v3 gh");
  assert.equal(at("github.com", job), "https://api.github.com -");
  const gateway = { GITHUB_SERVER_URL: "https://github.com", GITHUB_API_URL: "https://gateway.example/" };
  assert.equal(at("github.com", gateway), "https://gateway.example gh no sign-in");
  for (const host of ["git.example", "github.com.example"])
    assert.equal(at(host, { GH_HOST: "other.example" }), "unknown");
});
