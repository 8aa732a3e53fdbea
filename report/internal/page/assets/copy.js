// @ts-check
// Copies a prompt to the clipboard.
"use strict";

/**
 * Makes a button copy a text, and say what happened.
 * Where the browser withholds the clipboard, the text is shown selected, for the reader to copy.
 * @param {HTMLButtonElement} button
 * @param {() => string} text
 * @param {() => string} [copied]
 */
function copies(button, text, copied = () => "Copied") {
  const label = button.textContent;
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(text());
      button.textContent = copied();
      setTimeout(() => (button.textContent = label), 2500);
    } catch {
      const box = document.createElement("textarea");
      Object.assign(box, { value: text(), readOnly: true, rows: 6, ariaLabel: "Text to copy" });
      box.addEventListener("blur", () => box.remove());
      button.parentElement?.after(box);
      box.select();
    }
  });
}

for (const prompt of document.querySelectorAll(".prompt")) {
  const button = /** @type {HTMLButtonElement} */ (prompt.querySelector("[data-copy]"));
  copies(button, () => prompt.querySelector(".text")?.textContent ?? "");
}
