import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target"] },
  js.configs.recommended,
  {
    languageOptions: { globals: { ...globals.browser, uPlot: "readonly" } },
    rules: {
      eqeqeq: "error",
      "no-var": "error",
      "prefer-const": "error",
      "no-eval": "error",
      // Users' text must stay text.
      "no-restricted-syntax": [
        "error",
        "AssignmentExpression[left.property.name=/^(inner|outer)HTML$/]",
        "MemberExpression[property.name='insertAdjacentHTML']",
      ],
    },
  },
];
