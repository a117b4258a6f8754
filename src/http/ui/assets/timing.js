/**
 * Calls `work` once typing has paused.
 * @param {() => unknown} work
 */
export function debounced(work) {
  let timer = 0;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(work, 250);
  };
}

/**
 * Wraps calls so that the outcome of one that was overtaken by a later one never arrives.
 * @returns {<T>(promise: Promise<T>) => Promise<T>}
 */
export function latestOnly() {
  let latest = 0;
  return (promise) => {
    const turn = ++latest;
    return new Promise((resolve, reject) => {
      promise.then(
        (value) => turn === latest && resolve(value),
        (error) => turn === latest && reject(error),
      );
    });
  };
}

/** @type {<T>(seconds: number, promise: Promise<T>) => Promise<T>} */
export const within = (seconds, promise) =>
  new Promise((resolve, reject) => {
    promise.then(resolve, reject);
    setTimeout(() => reject(new Error(`There was no answer in ${seconds} seconds.`)), seconds * 1000);
  });
