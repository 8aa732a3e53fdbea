// @ts-check
// Copies a prompt to the clipboard.
"use strict";

/**
 * Where the browser withholds the clipboard, this selects the text for the reader to copy.
 * @param {Element} text
 * @returns {Promise<string>} what happened, for the button to say
 */
async function copyText(text) {
  try {
    await navigator.clipboard.writeText(text.textContent ?? "");
    return "Copied";
  } catch {
    getSelection()?.selectAllChildren(text);
    return "Selected: press Ctrl+C";
  }
}

for (const prompt of document.querySelectorAll(".prompt")) {
  const button = /** @type {HTMLButtonElement} */ (prompt.querySelector("[data-copy]"));
  const text = /** @type {Element} */ (prompt.querySelector(".text"));
  const label = button.textContent;
  button.addEventListener("click", async () => {
    button.textContent = await copyText(text);
    setTimeout(() => (button.textContent = label), 2500);
  });
}
