// Runs turbo with its telemetry off. A variable set in an npm script would not work on Windows.
import { createRequire } from 'node:module';

process.env.TURBO_TELEMETRY_DISABLED = '1';
process.env.TURBO_TELEMETRY_MESSAGE_DISABLED = '1';
createRequire(import.meta.url)('turbo/bin/turbo');
