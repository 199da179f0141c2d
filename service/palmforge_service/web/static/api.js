// Calls to the gateway. The key lives as long as the tab, and goes nowhere but the Authorization header.

const KEY = "palmforge-key";
const MOST_LISTED = 1000;

export const apiKey = () => sessionStorage.getItem(KEY) ?? "";
export const setApiKey = (key) => sessionStorage.setItem(KEY, key);
const authorization = () => (apiKey() ? { Authorization: `Bearer ${apiKey()}` } : {});

/** Paths are relative, so the page also works behind a proxy that adds a prefix. */
export const path = (...parts) => `v1/${parts.map(encodeURIComponent).join("/")}`;

/** A `status` of 0 means that there was no answer. */
function failure(status, body) {
  let message = status ? `The gateway answered ${status}.` : "The gateway does not answer.";
  try {
    message = JSON.parse(body).detail ?? message;
  } catch {
    // A proxy's error page is not JSON.
  }
  return Object.assign(new Error(message), { status });
}

export async function request(method, target, body) {
  const headers = { ...authorization(), ...(body && { "Content-Type": "application/json" }) };
  const response = await fetch(target, { method, headers, body: body && JSON.stringify(body) }).catch(() => {
    throw failure(0);
  });
  if (!response.ok) throw failure(response.status, await response.text());
  return response;
}

export const get = async (target) => (await request("GET", target)).json();
export const post = async (target, body) => (await request("POST", target, body)).json();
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
export const upload = (archive, onProgress) =>
  new Promise((resolve, reject) => {
    const call = new XMLHttpRequest();
    call.open("POST", path("uploads"));
    for (const header of Object.entries({ ...authorization(), "Content-Type": "application/octet-stream" })) {
      call.setRequestHeader(...header);
    }
    call.upload.onprogress = (event) => onProgress(event.loaded / archive.size);
    call.onloadend = () =>
      call.status === 201
        ? resolve(JSON.parse(call.responseText))
        : reject(failure(call.status, call.responseText));
    call.send(archive);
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
