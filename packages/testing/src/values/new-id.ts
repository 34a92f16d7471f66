let count = 0;

/** A new id in the form of an ObjectId's text, since this package does not import the driver. Later ids sort higher. */
export function newId(): string {
  return (++count).toString(16).padStart(24, '0');
}
