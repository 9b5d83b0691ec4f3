// One gesture presses one button. After the first press, something else may have slid under the pointer.

const DOUBLE_CLICK_MILLISECONDS = 500;
const SAME_SPOT_PIXELS = 12;

export function ignoreRepeatedPresses() {
  let last = null;
  const onClick = (event) => {
    // The keyboard and scripts give a `detail` of 0.
    if (!event.detail) return;
    if (last && isRepeat(event, last)) return swallow(event);
    last = event.target.closest("button, a") && event;
  };
  const onKey = (event) => event.repeat && event.key === "Enter" && !event.target.matches("textarea") && swallow(event);
  addEventListener("click", onClick, { capture: true });
  addEventListener("keydown", onKey, { capture: true });
}

/** Touch screens do not all count their taps in `detail`. */
function isRepeat(event, last) {
  const isNear = Math.hypot(event.clientX - last.clientX, event.clientY - last.clientY) < SAME_SPOT_PIXELS;
  const isSoon = event.timeStamp - last.timeStamp < DOUBLE_CLICK_MILLISECONDS;
  return event.detail > 1 || (isNear && isSoon && event.target.closest("button") !== null);
}

function swallow(event) {
  event.preventDefault();
  event.stopPropagation();
}
