// Asks for the API key.

import { apiKey, page, setApiKey } from "../api.js";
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
    const [before, key] = [apiKey(), input.value.trim()];
    if (!/^[!-~]+$/.test(key)) throw new Error("A key is ASCII, with no spaces.");
    setApiKey(key);
    await page("models", { limit: 1 }).catch((error) => {
      setApiKey(before);
      throw error.status === 401 ? new Error("That key was not accepted.") : error;
    });
    done();
  };
  const forget = () => {
    setApiKey("");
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
