/** With these options of the driver, a reply does not depend on those of the user's client. A number in it is then no object. */
export const PLAIN_REPLIES = { raw: false, promoteValues: true, promoteLongs: true, useBigInt64: false } as const;

export const PLAIN_FROM_PRIMARY = { readPreference: 'primary', ...PLAIN_REPLIES } as const;
