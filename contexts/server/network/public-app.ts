import express, { type ErrorRequestHandler, type Express, type Router } from 'express';
import { messageOf } from '../../../lib/error-record.ts';

/** What anybody can get over HTTP from a server's ATP port. */
export function publicApp(routes: Router[], warn: (text: string) => void): Express {
  const app = express().disable('x-powered-by');
  app.use((_request, response, next) => {
    response.set('X-Content-Type-Options', 'nosniff');
    next();
  });
  for (const router of routes) app.use(router);
  app.get('/', (_request, response) => {
    response.type('text').send('This is an aglet server. It speaks the Agent Transfer Protocol on this port.\n');
  });
  app.use((_request, response) => {
    response.status(404).json({ error: 'There is nothing at this address.' });
  });
  const onError: ErrorRequestHandler = (error, request, response, _next) => {
    warn(`${request.method} ${request.path} failed: ${messageOf(error)}`);
    response.status(500).json({ error: 'The server could not answer. Its log says why.' });
  };
  return app.use(onError);
}
