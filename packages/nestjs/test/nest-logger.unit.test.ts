import { Logger } from '@nestjs/common';
import { expect, onTestFinished, test } from 'vitest';
import { nestLogger } from '../src/nest-logger.js';

const BAD = '\u001b[2J\u009b\r\u2028\u202e';

function capture() {
  const written = [];
  const write = (...parts) => void written.push(...parts.filter((part) => part !== undefined));
  Logger.overrideLogger({ debug: write, log: write, warn: write, error: write });
  onTestFinished(() => Logger.overrideLogger(false));
  return written;
}

test.for(['debug', 'info', 'warn', 'error'])('no control character reaches the log at the level %s', (level) => {
  const written = capture();
  const err = { name: `Odd${BAD}`, message: `no ${BAD}`, stack: `Odd\n    at a${BAD}\n    at b (b.js:1:1)` };
  nestLogger()[level]({ err }, `job${BAD}\nforged`);
  expect(written[0]).toContain(String.raw`job\u001b[2J\u009b\u000d\u2028\u202e\u000aforged`);
  expect(written.join('\n')).toMatch(/^[\n -~]+$/);
});
