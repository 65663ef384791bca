import type { Review } from "../model/review";
import { seatingOf } from "../peers/seats";
import type { Sources } from "../protocols/shared/sources";
import { readWholeSnapshot } from "../store/pieces";
import type { Services } from "./host";
import { noteAcceptance } from "./reviews/acceptance";

/** What a protocol may read before a run. */
export function sourcesOf(services: Services): Sources {
  const load = (ids: () => string[]): Review[] =>
    services.hasStore ? ids().map((id) => services.store.views.review(id)) : [];
  return {
    environment: services.environment,
    settings: async () => (await services.directory()).settings,
    seating: async () => seatingOf(await services.directory()),
    editorState: () => services.editorState(),
    history: {
      blob: (hash) => services.store.blob(hash),
      text: (hash) => services.store.text(hash),
      wholeSnapshot: (hash) => readWholeSnapshot(hash, (piece) => services.store.text(piece)),
      endsOf: (thread) => load(() => services.store.threadEnds(thread)),
      endsWith: (traces) => load(() => services.store.endsWith(traces)),
      review: (id) => load(() => (services.store.has(id) ? [id] : []))[0] ?? null,
      memories: {
        inFile: (path, root) => (services.hasStore ? services.store.memories.inFile(path, root) : []),
        ofOrigin: (origin) => services.store.memories.ofOrigin(origin),
        isUndone: (id) => services.store.memories.isUndone(id),
      },
      isEmpty: () => !services.hasStore,
      isRunning: (id) => services.store.leases.isHeld(id),
      noteAcceptance: (...given) => noteAcceptance(services, ...given),
    },
  };
}
