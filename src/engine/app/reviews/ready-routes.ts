import { isOpenRouterPeer, type PeerId } from "../../model/catalog";
import { withKey } from "../../peers/key-command";
import { fetchList, isListFresh } from "../../peers/openrouter/list";
import { lineFor } from "../../peers/send";
import { PEER_LIST } from "../../settings/values";
import type { Services } from "../host";

/**
 * Gets what the reviewers' routes need before the subject is read: OpenRouter's prices, and the keys that commands
 * print, which are then masked in it. A failure shows in the seat.
 */
export async function readyRoutes(services: Services, panel: unknown, ...others: unknown[]): Promise<void> {
  const settings = await services.settings();
  const peersIn = (list: unknown): PeerId[] | undefined => PEER_LIST.schema.safeParse(list).data;
  const seated = peersIn(panel) ?? settings.panel ?? settings.endpoints.map(({ name }) => name);
  const peers = [...seated, ...others.flatMap((list) => peersIn(list) ?? [])];
  const withCommand = settings.endpoints.filter(({ name, key_command }) => key_command && peers.includes(name));
  await Promise.all(
    withCommand.map(async ({ name }) => {
      const { route } = (await services.directory()).find(name);
      if (route && "wire" in route) await withKey(route).catch(() => null);
    }),
  );
  const { openRouter } = settings;
  if (openRouter.key !== null && peers.some(isOpenRouterPeer) && !isListFresh(openRouter))
    await fetchList(openRouter, lineFor(await services.network(), settings));
}
