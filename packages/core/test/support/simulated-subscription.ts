// A subscription whose user and feed act at random, but as real ones can. It obeys the state machine's `nextStep`, and
// keeps its own account of what is really going on, which a test compares with the machine's state.
import { initialState, nextStep, nextSubscriptionState } from '../../src/life-cycle/subscription-state.ts';

const PARTITIONS = 3;
const changeAt = (position) => ({ collection: 'orders', documentKey: { _id: 1 }, time: new Date(0), position });

export function simulatedSubscription(seed, onEvent) {
  const below = (limit) => Math.floor(((seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647) * limit);
  const pick = (list) => list[below(list.length)];
  const world = { state: initialState(below(4) > 0), runs: 0, isDraining: false, readers: new Map(), resets: 0 };

  function apply(event) {
    const before = world.state;
    world.state = nextSubscriptionState(before, event);
    onEvent(event, before, world);
  }

  function advance() {
    const step = nextStep(world.state);
    if (step === 'start-run') {
      Object.assign(world, { runs: world.runs + 1, isDraining: false });
      apply({ type: 'run-started' });
    } else if (step === 'drain-run') {
      world.isDraining = true;
      apply({ type: 'run-draining' });
      for (const partition of world.readers.keys()) revoke(partition);
    } else if (step === 'close') {
      apply({ type: 'closed' });
    }
  }

  function command(type) {
    apply({ type });
    advance();
  }

  function revoke(partition) {
    const reader = world.readers.get(partition);
    if (reader.isRevoked) return;
    reader.isRevoked = true;
    apply({ type: 'revoked', partition });
  }

  const assign = () =>
    apply({ type: 'assigned', generation: 1, partitions: PARTITIONS, owns: [...world.readers.keys()] });

  function claim(partition) {
    if (below(4) === 0) {
      const what = pick(['transaction', 'owner']);
      apply({ type: `${what}-waiting`, partition });
      apply({ type: `${what}-waited`, partition });
    }
    apply({ type: 'claimed', generation: 1, fence: 1, partition });
    world.readers.set(partition, { stage: 'opening', retries: new Set(), isReopening: false, isRevoked: false });
    apply({ type: 'acquired', partition });
    assign();
    if (world.isDraining) revoke(partition);
  }

  /** What can happen to a partition that has a reader. */
  function readerActions(partition, reader) {
    const notify = (notice, changes = {}) => {
      Object.assign(reader, changes);
      apply({ ...notice, partition });
    };
    const { stage, retries, isReopening } = reader;
    const error = new Error('refused');
    const retry = (position) => {
      retries.add(position);
      notify({ type: 'retrying', attempt: 1, delayMs: 1, error, change: position ? changeAt(position) : undefined });
    };
    const settle = (position) => {
      retries.delete(position);
      const type = position ? pick(['recovered', 'skipped', 'batch-split', 'dead-lettered']) : 'recovered';
      notify({ type, change: position ? changeAt(position) : undefined });
    };
    const release = () => {
      world.readers.delete(partition);
      apply({ type: 'released', partition });
      if (!world.isDraining) assign();
    };
    return [
      stage === 'opening' &&
        !isReopening &&
        retries.size === 0 &&
        (() => notify({ type: 'snapshot-started' }, { stage: 'snapshot' })),
      stage === 'snapshot' &&
        (() => notify({ type: 'snapshot-progress', progress: { rows: below(9), total: 9, rate: 1 } })),
      stage === 'snapshot' &&
        (() =>
          notify(
            pick([
              { type: 'snapshot-waiting', reason: 'no secondary' },
              { type: 'source-retrying', error },
            ]),
          )),
      stage === 'snapshot' && (() => notify({ type: 'snapshot-ended' }, { stage: 'live' })),
      stage !== 'snapshot' && (() => notify({ type: 'opened' }, { stage: 'live', isReopening: false })),
      stage !== 'snapshot' && (() => notify({ type: 'reopening', attempt: 1, error }, { isReopening: true })),
      () =>
        notify(
          pick([
            { type: 'source-waited' },
            { type: 'source-waiting', cause: pick(['majority', 'skipping']), reason: 'held up' },
          ]),
        ),
      () => retry(pick(['a', 'b', ''])),
      retries.size > 0 && (() => settle(pick([...retries]))),
      retries.size > 0 && (() => settle(pick([...retries]))),
      below(3) === 0 && (() => revoke(partition)),
      (reader.isRevoked || below(8) === 0) && release,
    ];
  }

  function endRun(error, startsOver) {
    world.runs--;
    apply({ type: 'run-ended', error, startsOver });
    advance();
  }

  function feedActions() {
    const partition = below(PARTITIONS);
    const reader = world.readers.get(partition);
    const isEmpty = world.readers.size === 0;
    const problem = pick(['store-retrying', 'store-recovered', 'lease-lapsed', 'lease-renewed', 'lease-renewed']);
    return [
      ...(reader
        ? readerActions(partition, reader)
        : [(!world.isDraining || below(4) === 0) && (() => claim(partition))]),
      below(3) === 0 && (() => apply({ type: problem, attempt: 1, error: new Error('down') })),
      isEmpty && world.isDraining && (() => endRun(below(8) === 0 ? new Error('fatal') : undefined, false)),
      isEmpty && below(20) === 0 && (() => endRun(pick([undefined, new Error('fatal')]), below(2) === 0)),
    ];
  }

  function userActions() {
    const { isPrepared, isStarted, isPaused, isStopping } = world.state;
    const reset = (more, type) => {
      world.resets += more;
      command(type);
    };
    return [
      !isPrepared && (() => command('prepared')),
      !isStarted && (() => command('start')),
      isPaused && !isStopping && (() => command('resume')),
      !isPaused && !isStopping && below(10) === 0 && (() => command('pause')),
      below(20) === 0 && (() => reset(1, 'interruption-began')),
      world.resets > 0 && world.runs === 0 && (() => reset(-1, 'interruption-ended')),
      below(100) === 0 && (() => command('stop')),
    ];
  }

  return {
    world,
    step: () => pick([...userActions(), ...(world.runs > 0 ? feedActions() : [])].filter(Boolean))?.(),
    stop: () => command('stop'),
  };
}
