import { isDeepStrictEqual } from 'node:util';
import { onAbort, type Supervisor } from '@tailrace/core/internal';
import { distinctUntilChanged, Observable } from 'rxjs';

/** The status is also polled, because the lag and the work in flight change without a notice. */
const SAMPLE_MS = 250;

/** Emits `read()` at once and whenever it differs, and completes after `isFinal` or when the model has closed. */
export function statusStream<T>(supervisor: Supervisor, read: () => T, isFinal: (status: T) => boolean): Observable<T> {
  return new Observable<T>((subscriber) => {
    const emit = () => {
      const status = read();
      subscriber.next(status);
      if (isFinal(status) || supervisor.lifetime.aborted) subscriber.complete();
    };
    const timer = setInterval(emit, SAMPLE_MS).unref();
    subscriber.add(() => clearInterval(timer));
    subscriber.add(supervisor.listen(emit));
    subscriber.add(onAbort(supervisor.lifetime, emit));
    emit();
  }).pipe(distinctUntilChanged<T>(isDeepStrictEqual));
}
