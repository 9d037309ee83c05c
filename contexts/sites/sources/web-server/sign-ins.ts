import { PAGE_SIZE_LIMIT } from '../../basics/limits.ts';
import { textOf, titleOf } from '../page-hashes.ts';
import type { Channel } from './channel.ts';
import { isDenied, isPermanent, isSuccess, locationIn, type Reply } from './reply.ts';

const SIGN_IN_WORD =
  /(^|[^a-z])((log|sign)[-_ ]?(in|on)|sso|saml2?|idp|o?auth2?|authori[sz]e|authenticat\w*|openid|anmeld\w*|connexion|sessions?\/new)([^a-z]|$)/i;
/** "Sign in", "Log in to Acme" or "Acme | Login", but not "How to log in". */
const SIGN_IN_TITLE =
  /(^|[^\w\s])\s*(please )?((log|sign)[- ]?(in|on)|anmeld\w*|connexion)( (to|with|required)\b|\s*($|[^\w\s]))/i;
const TITLE_LENGTH = 200;
const RETURN_PARAMETER = /^(next|return\w*|redirect\w*|continue|destination|came_from|goto|back\w*|from|service)$/i;
const PASSWORD_FIELD = /<input\s[^<>]*\btype\s*=\s*["']?password/i;
/** A page with less text than this is there for its form. One with more may have a sign-in box beside its content. */
const FORM_TEXT_LENGTH = 600;
const HOP_LIMIT = 3;
/** Very many pages may redirect to one address, which is fetched once for all of them. */
const FINDING_LIFE_MS = 60_000;

/** Where a redirect has led, if that is a sign-in. `page` is set if it lies on the site. */
interface SignIn {
  page?: string;
}

/**
 * What is at a redirect's target. A sign-in need not ask for a password: it may ask for a name first, have only a
 * button, or be drawn by scripts. Only its title or its address then says so.
 */
type Finding = 'sign-in' | 'password box' | 'titled' | 'titled form' | 'form' | 'other' | 'unknown';

/** Tells a redirect to a sign-in from any other. */
export class SignIns {
  /** A crawl may fetch only what robots.txt allows. */
  mayFetch: (url: string) => Promise<boolean> = async () => true;
  readonly #origin: string;
  readonly #channel: Channel;
  #findings = new Map<string, Promise<Finding>>();
  #findingsSince = 0;

  constructor(site: string, channel: Channel) {
    this.#origin = new URL(site).origin;
    this.#channel = channel;
  }

  /** `reply` has sent `url` on to `location`. */
  async at(location: string, url: string, reply: Reply): Promise<SignIn | undefined> {
    const isNamed = this.isNamedSo(location);
    const leadsBack = [...new URL(location).searchParams.values()].some((value) => namesPage(value, url));
    const isLikely = isNamed || leadsBack;
    if (!isLikely && isPermanent(reply)) return undefined;
    const page = withoutWayBack(location);
    const finding = await this.#findingFor(page, location);
    if (finding === 'unknown') return isLikely ? {} : undefined;
    const isSignIn = {
      'sign-in': true,
      'password box': isLikely,
      'titled form': true,
      // An article on signing in may have such a title, and may have moved.
      titled: leadsBack || !isPermanent(reply),
      form: isNamed,
      other: isNamed && leadsBack,
    }[finding];
    return isSignIn ? { page } : undefined;
  }

  /** Whether its address alone speaks of signing in. */
  isNamedSo(location: string): boolean {
    const { origin, hostname, pathname, search } = new URL(withoutWayBack(location));
    // A site's own name says nothing of its pages.
    const address = (origin === this.#origin ? '' : hostname) + pathname + search;
    return SIGN_IN_WORD.test(address.replace(/([a-z])([A-Z])/g, '$1 $2'));
  }

  #findingFor(page: string, location: string): Promise<Finding> {
    if (performance.now() - this.#findingsSince > FINDING_LIFE_MS) {
      this.#findings = new Map();
      this.#findingsSince = performance.now();
    }
    const finding = this.#findings.get(page) ?? this.#lookAt(location, HOP_LIMIT).catch((): Finding => 'unknown');
    this.#findings.set(page, finding);
    return finding;
  }

  async #lookAt(url: string, hopsLeft: number): Promise<Finding> {
    if (new URL(url).origin !== this.#origin || !(await this.mayFetch(url))) return 'unknown';
    const reply = await this.#channel.get(url, { purpose: 'page', sizeLimit: PAGE_SIZE_LIMIT, wantsBody: isSuccess });
    if (isDenied(reply)) return 'sign-in';
    if (reply.body) return findingIn(reply.body);
    const location = locationIn(reply, url);
    if (!location || hopsLeft === 0) return 'unknown';
    const next = this.#channel.publicUrlOf(location);
    const finding = await this.#lookAt(next, hopsLeft - 1);
    return finding !== 'other' && this.isNamedSo(next) ? 'sign-in' : finding;
  }
}

/** One address for a sign-in page, whichever page it is to go back to. */
export function withoutWayBack(location: string): string {
  const url = new URL(location);
  const isWayBack = ([name, value]: [string, string]): boolean =>
    RETURN_PARAMETER.test(name) || /^(\/|https?:)/.test(value);
  const parameters = [...url.searchParams];
  if (parameters.some(isWayBack))
    url.search = new URLSearchParams(parameters.filter((each) => !isWayBack(each))).toString();
  return url.href;
}

export function isSignInForm(body: Buffer): boolean {
  return findingIn(body) === 'sign-in';
}

function namesPage(value: string, url: string): boolean {
  return /^(\/|https?:)/.test(value) && URL.parse(value, url)?.pathname === new URL(url).pathname;
}

function findingIn(body: Buffer): Finding {
  const html = body.toString('latin1');
  const isBare = textOf(html).length < FORM_TEXT_LENGTH;
  const title = titleOf(html).slice(0, TITLE_LENGTH);
  if (PASSWORD_FIELD.test(html)) return isBare || SIGN_IN_WORD.test(title) ? 'sign-in' : 'password box';
  const isForm = isBare && /<(form|script)\b/i.test(html);
  if (SIGN_IN_TITLE.test(title)) return isForm ? 'titled form' : 'titled';
  return isForm ? 'form' : 'other';
}
