// Asks for the API key.

import { apiKey, path, request, setApiKey } from "../api.js";
import { h } from "../dom.js";
import { alertBox, button, guarded, heading, row } from "../parts.js";

export function keyView(done, needed = false) {
  const alert = alertBox(needed && apiKey() ? "The key is no longer accepted." : "");
  const input = h("input", {
    id: "key",
    type: "password",
    required: true,
    autocomplete: "off",
    autofocus: true,
  });
  const use = async () => {
    const key = input.value.trim();
    if (!/^[!-~]+$/.test(key)) throw new Error("A key is ASCII, with no spaces.");
    await request("GET", `${path("models")}?limit=1`, { key }).catch((error) => {
      throw error.status === 401 ? new Error("That key was not accepted.") : error;
    });
    // The forms' drafts outlive a refused key, but not a change of project.
    if (!needed) sessionStorage.clear();
    setApiKey(key);
    done();
  };
  const forget = () => {
    sessionStorage.clear();
    done();
  };
  return [
    heading(
      "API key",
      needed ? "This gateway needs a key." : "A key chooses the project whose work you see.",
    ),
    h(
      "form",
      { class: "card stack narrow", onsubmit: guarded(alert, use) },
      h(
        "div",
        { class: "field" },
        h("label", { for: "key" }, "Key"),
        input,
        h("small", {}, "It is kept until this tab closes."),
      ),
      alert,
      row(
        h("button", { class: "primary" }, "Use this key"),
        apiKey() && !needed && button("Forget the key", alert, forget),
      ),
    ),
  ];
}
