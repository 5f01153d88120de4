// What this browser remembers between visits.

const read = (name) => localStorage.getItem(`tenure.${name}`);
const write = (name, value) => localStorage.setItem(`tenure.${name}`, value);

export const theme = () => read("theme") ?? "system";

export function applyTheme(chosen) {
  if (chosen) write("theme", chosen);
  document.documentElement.dataset.theme = theme();
}

export const hasShortcuts = () => read("shortcuts") !== "false";
export const setShortcuts = (isOn) => write("shortcuts", isOn);
