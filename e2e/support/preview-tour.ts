import { serve } from '../../testing/page-server';
import { freePort } from '../../testing/ssh-server';
import { expect } from './app';

const cart = `<!doctype html><meta charset="utf-8"><title>Cart</title>
  <body style="font: 15px sans-serif; margin: 32px; line-height: 1.8">
  <h1>Your cart</h1><p>3 × Conference pear<br>1 × Quince jelly</p><p><b>Total: NaN €</b></p>
  <button style="padding: 8px 20px">Check out</button>
  <script>console.error('The price of pears is missing')</script>`;

/** The Preview tab with no address, while it waits, and with a page's errors attached. */
export async function previewTour({ holdfast, agent }, visit) {
  const port = await freePort();
  const app = await holdfast.openProject();
  agent.on('Show a total in the cart', {
    say: 'The cart now adds up its lines, and shows the total below them.',
  });
  await app.turn('Show a total in the cart', 'adds up its lines');
  const region = app.page.getByRole('region', { name: 'Preview' });
  await app.page.keyboard.press('Control+Shift+B');
  await expect(region).toContainText('Start your dev server');
  await visit(app, 'preview-empty');

  await app.field('Address').fill(`localhost:${port}/cart`);
  await app.field('Address').press('Enter');
  await expect(region).toContainText('Waiting for');
  await visit(app, 'preview-waiting');

  using server = await serve({ '/cart': cart }, { port });
  await expect(app.field('Address')).toHaveValue(`localhost:${server.port}/cart`);
  await app.button('Attach errors').click();
  await expect(app.attachments).toHaveCount(1);
  await app.message.fill('The total is wrong. Find out why.');
  // A window's own screenshot lacks the native view, but has the still picture that a menu leaves behind it.
  await app.button('Actions').click();
  await expect(app.page.getByAltText('The page, as it last looked')).toBeVisible();
  await app.page.keyboard.press('Escape');
  await app.message.focus();
  await visit(app, 'preview');
}
