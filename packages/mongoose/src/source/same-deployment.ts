/** What one client says of its deployment. A field is `undefined` if it does not apply, or if the user may not read it. */
export interface DeploymentFacts {
  /** Differs for every server process. */
  readonly processId: string;
  readonly isRouter: boolean;
  readonly isPrimary: boolean;
  readonly setName: string | undefined;
  readonly clusterId: string | undefined;
  /** The UUID of the model's collection. It is empty if there is no such collection. */
  readonly collectionId: string | undefined;
}

/** Gives `true` if nothing tells the two apart. */
export function mayBeSameDeployment(a: DeploymentFacts, b: DeploymentFacts): boolean {
  if (a.processId === b.processId) return true;
  if (a.isRouter !== b.isRouter || a.setName !== b.setName) return false;
  // A replica set has one primary. This also tells a copy that was restored from files, whose collections keep their UUIDs.
  if (!a.isRouter && a.isPrimary && b.isPrimary) return false;
  return (['clusterId', 'collectionId'] as const).every(
    (name) => a[name] === undefined || b[name] === undefined || a[name] === b[name],
  );
}
