// Choosing the button or the field that the next step is about, in the picture of the page or by its name.

const byId = (id) => document.getElementById(id);
const choices = JSON.parse(byId("choices").textContent);
const boxes = [...document.querySelectorAll("#steps rect")];
const control = byId("control");

function showChosen() {
  const number = control.selectedIndex - 1;
  const isField = "isField" in control.selectedOptions[0].dataset;
  const offered = choices[number] ?? [];
  boxes.forEach((box, index) => box.classList.toggle("chosen", index === number));
  byId("pressing").hidden = number < 0 || isField;
  byId("filling").hidden = !isField;
  byId("choice").replaceChildren(...offered.map((choice) => new Option(choice)));
  byId("choice").hidden = byId("choice").disabled = offered.length === 0;
  byId("text").hidden = byId("text").disabled = byId("text-help").hidden = offered.length > 0;
}

control?.addEventListener("change", showChosen);
// Enter would otherwise press the form's first button, which is hidden.
byId("text")?.addEventListener("keydown", (event) => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  byId("filling").querySelector("button").click();
});
boxes.forEach((box, index) =>
  box.addEventListener("click", () => {
    control.selectedIndex = index + 1;
    showChosen();
    document.querySelector(":is(#pressing, #filling):not([hidden]) :is(button, input, select):not([hidden])").focus();
  }),
);
