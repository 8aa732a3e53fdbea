// @ts-check
// Sorts and filters the conversations. It uses filterItems and follow, of tables.js.
"use strict";

{
  const section = /** @type {HTMLElement} */ (document.getElementById("conversations"));
  const list = /** @type {HTMLElement} */ (section.querySelector(".conversations"));
  const filters = /** @type {HTMLElement} */ (section.querySelector(".filters"));
  const conversations = [...list.querySelectorAll("details")];

  /** @type {(name: string) => string} */
  const chosen = (name) =>
    /** @type {HTMLSelectElement | null} */ (filters.querySelector(`[name=${name}]`))?.value ?? "";

  /** @type {(within: Element, selector: string) => HTMLElement[]} */
  const all = (within, selector) => [.../** @type {NodeListOf<HTMLElement>} */ (within.querySelectorAll(selector))];

  /**
   * Leaves in view a conversation's criteria on one axis and its change on them, or for "" all of it.
   * @type {(conversation: HTMLElement, axis: string) => void}
   */
  const narrow = (conversation, axis) => {
    for (const change of all(conversation, ".change")) {
      change.hidden = change.dataset.axis !== axis;
    }
    for (const criterion of all(conversation, ".criterion")) {
      criterion.hidden = axis !== "" && !all(criterion, "[data-axis]").some((tag) => tag.dataset.axis === axis);
    }
  };

  /** @type {(conversation: HTMLElement) => boolean} */
  const passes = (conversation) =>
    ["pairing", "theme"].every((name) => !chosen(name) || chosen(name) === conversation.dataset[name]) &&
    (!chosen("axis") || all(conversation, ".criterion:not([hidden])").length > 0);

  /**
   * Each order compares two changes. Ties keep the page's own order.
   * @type {Record<string, (a: number, b: number) => number>}
   */
  const orders = {
    "": (a, b) => (chosen("axis") ? Math.min(a, 0) - Math.min(b, 0) || b - a : 0),
    gains: (a, b) => Math.max(b, 0) - Math.max(a, 0) || a - b,
    size: (a, b) => Math.abs(b) - Math.abs(a),
  };

  follow(filters, () => {
    const changes = conversations.map((conversation) => {
      narrow(conversation, chosen("axis"));
      return { conversation, by: Number(all(conversation, ".change:not([hidden])")[0]?.dataset.change ?? 0) };
    });
    const order = orders[chosen("order")];
    list.append(...changes.sort((a, b) => order(a.by, b.by)).map(({ conversation }) => conversation));
    filterItems(conversations, filters, "conversations", passes);
    all(section, ".on-axis").forEach((note) => (note.hidden = !chosen("axis")));
  });
}
