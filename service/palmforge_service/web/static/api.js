// Calls to the gateway. The key lives as long as the tab, and goes nowhere but the Authorization header.

const KEY = "palmforge-key";
const MOST_LISTED = 1000;

export const apiKey = () => sessionStorage.getItem(KEY) ?? "";
export const setApiKey = (key) => sessionStorage.setItem(KEY, key);

/** Paths are relative, so the page also works behind a proxy that adds a prefix. */
export const path = (...parts) => `v1/${parts.map(encodeURIComponent).join("/")}`;

/** Only the signature is taken from a signed URL, whose host may be another name of this gateway. */
export const signed = (target, url) => target + new URL(url).search;

/** For an `Idempotency-Key`. Browsers keep `randomUUID` from pages that are served over plain HTTP. */
export const newToken = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

const headersOf = ({ key, type, token }) =>
  Object.entries({
    Authorization: key && `Bearer ${key}`,
    "Content-Type": type,
    "Idempotency-Key": token,
  }).filter(([, value]) => value);

/** A `status` of 0 means that there was no answer. Whichever call finds the key refused says so to the page. */
function failure(status, body, key) {
  if (status === 401 && key === apiKey()) dispatchEvent(new Event("keyrefused"));
  let message = status ? `The gateway answered ${status}.` : "The gateway does not answer.";
  try {
    message = JSON.parse(body).detail ?? message;
  } catch {
    // A proxy's error page is not JSON.
  }
  return Object.assign(new Error(message), { status });
}

export async function request(method, target, { body, token, key = apiKey() } = {}) {
  const headers = headersOf({ key, token, type: body && "application/json" });
  const response = await fetch(target, { method, headers, body: body && JSON.stringify(body) }).catch(() => {
    throw failure(0);
  });
  if (!response.ok) throw failure(response.status, await response.text(), key);
  return response;
}

export const get = async (target) => (await request("GET", target)).json();
export const post = async (target, body, token) => (await request("POST", target, { body, token })).json();
export const blob = async (target) => (await request("GET", target)).blob();

export const unlessMissing = (promise) =>
  promise.catch((error) => (error.status === 404 ? null : Promise.reject(error)));

export const page = (noun, query) =>
  get(`${path(noun)}?${new URLSearchParams(Object.entries(query).filter(([, value]) => value))}`);

/** The newest of a list, over several pages. */
export async function newest(noun, query = {}) {
  const items = [];
  for (let more = true; more && items.length < MOST_LISTED;) {
    const next = await page(noun, { ...query, limit: 100, after: items.at(-1)?.id });
    items.push(...next.data);
    more = next.has_more;
  }
  return items;
}

/** `fetch` cannot report the progress of an upload. */
export const upload = (content, { type, token }, onProgress) =>
  new Promise((resolve, reject) => {
    const [call, key] = [new XMLHttpRequest(), apiKey()];
    call.open("POST", path("uploads"));
    for (const header of headersOf({ key, type, token })) call.setRequestHeader(...header);
    call.upload.onprogress = (event) => onProgress(event.loaded / content.size);
    call.onloadend = () =>
      call.status === 201
        ? resolve(JSON.parse(call.responseText))
        : reject(failure(call.status, call.responseText, key));
    call.send(content);
  });

export const finished = (job) => !["queued", "running"].includes(job.status);

/** Repeat `step` until it returns true or the view is left. `alert` shows a failure while it lasts. */
export async function poll(signal, alert, step) {
  for (let wait = 250; !signal.aborted; wait = Math.min(wait * 1.5, 1500)) {
    await new Promise((resolve) => setTimeout(resolve, wait));
    if (signal.aborted || document.hidden) continue;
    try {
      const done = await step();
      alert.textContent = "";
      if (done) return;
    } catch (error) {
      alert.textContent = `${error.message} Trying again.`;
    }
  }
}
