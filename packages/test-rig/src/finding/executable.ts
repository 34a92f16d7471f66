import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';

export function findExecutable(name: string, directories: string[]): string | undefined {
  const file = process.platform === 'win32' ? `${name}.exe` : name;
  return directories.map((directory) => resolve(directory, file)).find(isExecutable);
}

export function pathDirectories(): string[] {
  return (process.env.PATH ?? '').split(delimiter).filter(Boolean);
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}
