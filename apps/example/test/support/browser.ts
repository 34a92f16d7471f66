import { findChromium } from '@tailrace/test-rig';
import { chromium } from 'playwright-core';

export const launchBrowser = () =>
  chromium.launch({ executablePath: findChromium(), args: ['--disable-gpu', '--disable-quic'] });
