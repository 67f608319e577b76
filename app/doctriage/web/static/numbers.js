export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/** How many of the sorted `items` come before the first that passes `test`. */
export function bisect(items, test) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (test(items[middle], middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}
