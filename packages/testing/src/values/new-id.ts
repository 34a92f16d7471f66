let count = 0;

/** The text of an ObjectId, whose class only the driver has. Later ones sort higher. */
export function newId(): string {
  return (++count).toString(16).padStart(24, '0');
}
