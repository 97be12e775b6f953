// Asks a question in a dialog, before something that cannot be undone.

export function confirmed(question, action) {
  const dialog = document.createElement("dialog");
  dialog.innerHTML = `<p></p><form method="dialog" class="actions">
    <button class="primary danger" value="yes"></button><button autofocus>Cancel</button></form>`;
  dialog.role = "alertdialog";
  dialog.ariaLabel = question;
  dialog.querySelector("p").textContent = question;
  dialog.querySelector("button").textContent = action;
  // Keys in the dialog are not meant for the shortcuts of the screen behind it.
  dialog.addEventListener("keydown", (event) => event.stopPropagation());
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    });
  });
}
