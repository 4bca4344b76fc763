/** Templates for Preact. What is interpolated is always text, never markup. */
import htm from "htm";
import { h } from "preact";

export const html = htm.bind(h);
