import type { SnapshotProgress } from '@tailrace/core';
import { formatCount } from './format.js';

const WIDEST_BAR = 30;
const NARROWEST_BAR = 10;

/** The line is shorter than `columns`, because a line that wraps cannot be redrawn. */
export function progressBar({ rows, total, rate }: SnapshotProgress, columns: number): string {
  const share = total > 0 ? Math.min(1, rows / total) : 1;
  const whole = formatCount(total);
  const figures = [
    `${Math.floor(100 * share)}%`.padStart(4),
    `${formatCount(rows).padStart(whole.length)} of ${whole}`,
  ];
  // This leaves room for the widest figures, so that the bar keeps its length.
  const width = Math.min(WIDEST_BAR, columns - figures.join('  ').length - '  999,999/s  59m 59s left'.length - 2);
  if (rate > 0) figures.push(`${formatCount(rate)}/s`);
  if (rate > 0 && rows < total) figures.push(`${duration((total - rows) / rate)} left`);

  const filled = Math.floor(width * share);
  const bar = width < NARROWEST_BAR ? '' : `${'█'.repeat(filled)}${'░'.repeat(width - filled)} `;
  while (figures.length > 0 && (bar + figures.join('  ')).length >= columns) figures.pop();
  return bar + figures.join('  ');
}

function duration(exact: number): string {
  const seconds = Math.ceil(exact);
  const minutes = Math.floor(seconds / 60);
  if (minutes === 0) return `${seconds}s`;
  return minutes < 60 ? `${minutes}m ${seconds % 60}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}
