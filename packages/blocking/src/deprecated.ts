// Names that a release has exported from the package's root. They stay, and keep their signatures and their behaviour.
// If one of them must change in internal.ts, write its released form here.

// Plumbing, which was never meant for programs.
export {
  /** @deprecated */ BARRIER_OPTIONS,
  /** @deprecated */ type BarrierPlan,
  /** @deprecated */ barrierPlanOf,
  /** @deprecated */ Barriers,
  /** @deprecated */ deliveryOf,
  /** @deprecated */ type Validate,
  /** @deprecated */ validatorOf,
} from './internal.js';
