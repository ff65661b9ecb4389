// Plays a session's steps one after another.

const STEP_MILLISECONDS = 1100;

const steps = [...document.querySelectorAll(".steps > li")];
const [play, position, label] = ["play", "position", "step"].map((id) => document.getElementById(id));
let timer = null;

function show(count) {
  position.value = count;
  label.textContent = Math.min(Number(label.dataset.start) + count, label.dataset.last);
  steps.forEach((step, index) => {
    step.hidden = index >= count;
    step.ariaCurrent = index === count - 1 ? "step" : null;
  });
  steps[count - 1].scrollIntoView({ block: "nearest" });
  if (count === steps.length) stop();
}

function stop() {
  clearInterval(timer);
  timer = null;
  play.textContent = position.valueAsNumber === steps.length ? "Replay" : "Play";
}

function start() {
  if (position.valueAsNumber === steps.length) show(1);
  timer = setInterval(() => show(position.valueAsNumber + 1), STEP_MILLISECONDS);
  play.textContent = "Pause";
}

play?.addEventListener("click", () => (timer ? stop() : start()));
position?.addEventListener("input", () => {
  stop();
  show(position.valueAsNumber);
});
