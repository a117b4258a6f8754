// Signing in and out. The secret is kept for the tab alone, and api.js sends it.

import { getCaller } from "./api.js";

/** @type {Caller | undefined} */
let caller;

export const identify = async () => (caller ??= await getCaller());

export const callerName = () => caller?.name ?? "anonymous";

/** Someone whom a proxy has signed in has no secret here, and signs out there. */
export const hasSecret = () => Boolean(sessionStorage.secret);

/** @param {string} secret */
export async function signIn(secret) {
  sessionStorage.secret = secret;
  try {
    await getCaller();
  } catch (error) {
    sessionStorage.removeItem("secret");
    throw error;
  }
  location.reload();
}

export function signOut() {
  sessionStorage.clear();
  location.reload();
}
