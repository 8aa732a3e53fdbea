// @ts-check
// Sorts and filters the conversations. It uses filterItems, of tables.js.
"use strict";

{
  const section = /** @type {HTMLElement} */ (document.getElementById("conversations"));
  const list = /** @type {HTMLElement} */ (section.querySelector(".conversations"));
  const input = /** @type {HTMLInputElement} */ (section.querySelector("input"));
  const output = /** @type {HTMLOutputElement} */ (section.querySelector("output"));
  const conversations = [...list.querySelectorAll("details")];

  /** @type {(name: string) => HTMLSelectElement | null} */
  const menu = (name) => section.querySelector(`select[name="${name}"]`);

  /** @type {(conversation: HTMLElement) => number} */
  const change = (conversation) => Number(conversation.dataset.change);

  /** @type {(conversation: HTMLElement) => boolean} */
  const isChosen = (conversation) =>
    ["pairing", "theme"].every((name) => !menu(name)?.value || menu(name)?.value === conversation.dataset[name]);

  /**
   * Each order sorts the page's own, which has regressions first, and keeps it for ties.
   * @type {Record<string, (a: HTMLElement, b: HTMLElement) => number>}
   */
  const orders = {
    regressions: () => 0,
    gains: (a, b) => Number(change(b) > 0) - Number(change(a) > 0),
    size: (a, b) => Math.abs(change(b)) - Math.abs(change(a)),
  };

  const order = menu("order");
  order?.addEventListener("input", () => list.append(...[...conversations].sort(orders[order.value])));
  section.addEventListener("input", () => filterItems(conversations, input.value, output, isChosen));
}
