import express, { type ErrorRequestHandler, Router } from 'express';
import { builtFile } from '../../../common/package-files.ts';
import { isFromOwnPage, requireJson } from '../../../server/control/control-guards.ts';
import { CONSOLE_PATH, SIGN_IN_PATH } from '../protocol.ts';
import type { SignIns } from './sign-ins.ts';

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  // With these the browser itself refuses to turn any string into markup.
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
];
const HEADERS = {
  'Content-Security-Policy': POLICY.join('; '),
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Resource-Policy': 'same-origin',
  'X-Content-Type-Options': 'nosniff',
  'Referrer-Policy': 'same-origin',
  'Cache-Control': 'no-cache',
};

/** The page's files, which are the same for every server and tell nothing of this one, and the sign-in. */
export function consoleRoutes(sessions: SignIns): Router {
  const router = Router();
  router.use((_request, response, next) => {
    response.set(HEADERS);
    next();
  });
  router.post(SIGN_IN_PATH, requireJson, express.json({ limit: '1kb' }), async ({ headers, body }, response) => {
    if (!isFromOwnPage(headers)) return void response.sendStatus(403);
    const holds = typeof body?.token === 'string' ? body.token : undefined;
    const token = typeof body?.secret === 'string' && (await sessions.signIn(body.secret, holds));
    if (token) response.set('Cache-Control', 'no-store').json({ token });
    else response.sendStatus(401);
  });
  router.use(CONSOLE_PATH, express.static(builtFile('console'), { cacheControl: false, redirect: false }));
  router.use((_request, response) => void response.sendStatus(404));
  return router.use(
    ((error, _request, response, _next) => void response.sendStatus(error.status ?? 500)) satisfies ErrorRequestHandler,
  );
}
