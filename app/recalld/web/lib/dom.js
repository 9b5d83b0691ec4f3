// Building elements. A string child is always a text node, so stored text cannot become markup.

/** `h("p.quiet", {title, onclick, vars}, ...children)`. The attributes are optional; `vars` sets CSS variables. */
export const h = builder((tag) => document.createElement(tag));
export const svg = builder((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));

function builder(create) {
  return (selector, ...rest) => {
    const [tag, ...classes] = selector.split(".");
    const element = create(tag);
    if (classes.length) element.classList.add(...classes);
    const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
    for (const [name, value] of Object.entries(attributes)) set(element, name, value);
    element.append(...present(rest));
    return element;
  };
}

function set(element, name, value) {
  if (value === undefined || value === null || value === false) return;
  if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
  else if (name === "vars")
    for (const [key, each] of Object.entries(value)) element.style.setProperty(`--${key}`, each);
  else element.setAttribute(name, value === true ? "" : value);
}

function present(children) {
  return children.flat(Infinity).filter((child) => child !== null && child !== undefined && child !== false);
}

/** Replaces the children. Focus moves to the new element with the same `data-focus`, or else stays nearby. */
export function fill(container, ...children) {
  const focused = document.activeElement;
  const hadFocus = focused !== container && container.contains(focused);
  container.replaceChildren(...present(children));
  if (!hadFocus) return;
  const heir = withFocusName(container, focused.dataset.focus);
  if (!heir) container.tabIndex = -1;
  (heir ?? container).focus({ preventScroll: true });
}

export function withFocusName(container, name) {
  return name ? container.querySelector(`[data-focus="${CSS.escape(name)}"]`) : null;
}

let lastId = 0;
export const newId = () => `element-${++lastId}`;
