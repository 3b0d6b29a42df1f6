import type { KeyboardEventHandler } from "react";
import { amend } from "../shell/location.ts";

interface SearchProps {
  readonly label: string;
  readonly value: string;
  readonly onKeyDown?: KeyboardEventHandler;
}

export function Search({ label, value, onKeyDown }: SearchProps) {
  return (
    <span className="search">
      <input
        type="search"
        aria-label={label}
        aria-keyshortcuts="/"
        placeholder={label}
        spellCheck={false}
        value={value}
        onChange={({ target }) => amend({ search: target.value })}
        onKeyDown={onKeyDown}
      />
      <kbd aria-hidden>/</kbd>
    </span>
  );
}

interface ChoiceProps {
  readonly label: string;
  /** What no choice is called. */
  readonly any: string;
  readonly options: readonly string[];
  readonly value: string;
  readonly onChange: (value: string) => void;
}

/** A value from a link is shown even if it is not among the options, so that no filter is invisible. */
export function Choice({ label, any, options, value, onChange }: ChoiceProps) {
  const shown = !value || options.includes(value) ? options : [value, ...options];
  return (
    <select aria-label={label} value={value} onChange={({ target }) => onChange(target.value)}>
      <option value="">{any}</option>
      {shown.map((option) => (
        <option key={option}>{option}</option>
      ))}
    </select>
  );
}
