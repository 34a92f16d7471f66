import { Inject, Injectable } from '@nestjs/common';
import { Tailrace } from './tailrace.js';

/** The shape of Terminus's `HealthIndicatorResult`, so that this package loads without Terminus. */
export type IndicatorResult = Record<string, { status: 'up' | 'down'; reasons: readonly string[] }>;

/** Indicators for `HealthCheckService.check`. Neither of them contacts a server. */
@Injectable()
export class TailraceHealthIndicator {
  constructor(@Inject(Tailrace) private readonly tailrace: Tailrace) {}

  /** Down once a subscription has failed. An outage leaves it up. */
  isLive(key = 'tailrace'): IndicatorResult {
    return this.result(key, 'live');
  }

  /** Also down before delivery starts, in an outage, and at shutdown. A standby is up. */
  isReady(key = 'tailrace'): IndicatorResult {
    return this.result(key, 'ready');
  }

  private result(key: string, probe: 'live' | 'ready'): IndicatorResult {
    const health = this.tailrace.health();
    return { [key]: { status: health[probe] ? 'up' : 'down', reasons: health.reasons } };
  }
}
