import { useState } from "react";

// Remembers which rows of a list are toggled. A row of a virtual list cannot, since it is dropped
// when it scrolls out of view.
export function useToggles<Key>() {
  const [keys, setKeys] = useState<ReadonlySet<Key>>(new Set());
  return (key: Key): Toggle => ({
    isOn: keys.has(key),
    flip: () => {
      const next = new Set(keys);
      if (!next.delete(key)) next.add(key);
      setKeys(next);
    },
  });
}

export interface Toggle {
  isOn: boolean;
  flip: () => void;
}
