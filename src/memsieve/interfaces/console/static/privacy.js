// A preview is of one mode, so choosing the other asks for a new one.

document.addEventListener("change", ({ target }) => {
  const shown = document.getElementById("plan");
  if (!target.matches("#request [name=mode]") || !shown) return;
  shown.remove();
  target.form.requestSubmit();
});
