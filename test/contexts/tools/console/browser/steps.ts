import type { Page } from 'playwright-core';

export const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true }).last();
export const press = (page: Page, name: string) => button(page, name).click();
export const field = (page: Page, label: string) => page.getByLabel(label, { exact: true });
export const inState = (page: Page, state: string) => page.locator('h1').getByText(state, { exact: true }).waitFor();

/** Open the dialog of that button, fill its fields, and submit it with the keyboard. */
export async function submit(page: Page, name: string, fields: Record<string, string>) {
  await press(page, name);
  for (const [label, value] of Object.entries(fields)) await field(page, label).fill(value);
  await page.locator('dialog [type=submit]').press('Enter');
}
