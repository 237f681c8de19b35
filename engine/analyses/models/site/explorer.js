// Looks up the model's answer for the chosen values. The last control changes fastest in `results`.
const data = JSON.parse(document.getElementById("data").textContent);
const form = document.querySelector("form");

function show() {
  let place = 0;
  [...form.elements].forEach((control, at) => {
    const choices = data.choices[at];
    place = place * choices.length + Number(control.value);
    if (control.type === "range") {
      control.nextElementSibling.textContent = control.ariaValueText = choices[control.value];
    }
  });
  document.querySelector("output").textContent = data.texts[data.results[place]];
}

form.addEventListener("input", show);
show();
