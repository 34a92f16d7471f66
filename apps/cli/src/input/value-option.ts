import { Option } from 'commander';
import { usageError } from './usage-error.js';

/** An option with one value. Given two, commander would drop the first without a word. */
export function valueOption(flags: string, description: string): Option {
  const option = new Option(flags, description);
  return option.argParser((value, previous: string | undefined) => {
    if (previous !== undefined) throw usageError(`${option.long} is given twice. Give it once.`);
    return value;
  });
}
