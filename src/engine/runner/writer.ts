import { setMaxListeners } from "node:events";
import type { Ceilings } from "../base/money";
import type { Blobs } from "../model/blobs";
import type { ReviewEvent, ReviewStarted } from "../model/events";
import type { CallKey, Review } from "../model/review";
import type { CallEstimate } from "../peers/estimate";
import type { Network } from "../peers/network";
import { apply } from "../protocols";
import type { Recorder } from "../protocols/shared/run";
import type { Settings } from "../settings/settings";
import { TakenOver } from "../store/leases";
import type { Store } from "../store/store";
import { Throttle } from "./throttle";

const LEASE_POLL_MS = 200;

/** One process's hold on a review: the only writer of its events, for as long as its lease lasts. */
export class ReviewWriter<Own = never> implements Recorder<Own> {
  /** Characters streamed so far by calls in flight. Too fleeting to be events. */
  readonly streamed = new Map<string, number>();
  /** Calls that have no reservation yet. They share the money that is left. */
  readonly waitingCalls = new Set<CallEstimate>();
  readonly owner: string;
  readonly id: string;
  private state: Review;
  private readonly stopper = new AbortController();
  private readonly throttles = new Map<string, Throttle>();
  private heartbeat: NodeJS.Timeout | undefined;

  /** Starts a review with its first event, or takes up a stored one by its id. */
  constructor(
    readonly store: Store,
    start: ReviewStarted | string,
    private readonly onChange: (reviewId: string) => void,
  ) {
    // Each call in flight listens, and Node would warn of a leak from the eleventh on.
    setMaxListeners(0, this.stopper.signal);
    this.id = typeof start === "string" ? start : start.id;
    [this.owner, this.state] = store.transaction(() => {
      const owner = store.leases.acquire(this.id);
      return [owner, typeof start === "string" ? store.load(start) : this.append(null, start)] as const;
    });
  }

  /** Renews the lease, and listens for a cancel from another process, until `close`. */
  keepAlive(): void {
    this.heartbeat = setInterval(() => this.keepLease(), LEASE_POLL_MS);
  }

  get review(): Review {
    return this.state;
  }

  get blobs(): Blobs {
    return this.store;
  }

  get signal(): AbortSignal {
    return this.stopper.signal;
  }

  record(...events: (ReviewEvent | Own)[]): void {
    this.recordWith(() => events);
  }

  recordWith(work: () => (ReviewEvent | Own)[]): void {
    const before = this.state;
    this.state = this.store.transaction(() => {
      if (this.store.leases.renew(this.id, this.owner).cancelled) this.cancel();
      return work().reduce<Review>((review, event) => this.append(review, event as ReviewEvent), before);
    });
    if (this.state !== before) this.onChange(this.id);
  }

  /** Vendors limit each model apart. */
  throttleOf(peer: string, model: string): Throttle {
    const name = `${peer} ${model}`;
    const throttle = this.throttles.get(name) ?? new Throttle(this.signal);
    this.throttles.set(name, throttle);
    return throttle;
  }

  noteStreamed(key: CallKey, characters: number): void {
    this.streamed.set(streamKey(key), characters);
    this.onChange(this.id);
  }

  cancel(): void {
    this.stopper.abort();
  }

  close(): void {
    clearInterval(this.heartbeat);
    this.cancel();
    try {
      this.store.leases.release(this.id, this.owner);
    } catch {
      // The lease runs out by itself, and this fault must not hide the verdict or an earlier fault.
    }
    this.onChange(this.id);
  }

  private append(review: Review | null, event: ReviewEvent): Review {
    const recorded = { ...event, at: Date.now() };
    const next = apply(review, recorded);
    this.store.append(recorded, next);
    return next;
  }

  private keepLease(): void {
    try {
      if (this.store.leases.renew(this.id, this.owner).cancelled) this.cancel();
    } catch (error) {
      // A fault of the store may pass before the replies come, and they are paid for. If not, the next write reports it.
      if (error instanceof TakenOver) this.cancel();
    }
  }
}

export function streamKey({ snapshot, round, peer, shard, stage, attempt }: CallKey): string {
  return [snapshot, round, peer, shard, stage, attempt].join("/");
}

/** All that it takes to call models. */
export interface CallContext {
  run: ReviewWriter;
  settings: Settings;
  ceilings: Ceilings;
  network: Network;
}
