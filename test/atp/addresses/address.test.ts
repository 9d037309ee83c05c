import { expect } from 'chai';
import { parseAtpAddress } from '../../../atp/addresses/address.ts';
import { AtpError } from '../../../atp/error.ts';
import { Ticket } from '../../../lib/ticket.ts';

describe('ATP addresses', () => {
  it('splits an address into its parts', () => {
    expect(parseAtpAddress('atp://[::1]:5000/lab')).to.deep.equal({
      scheme: 'atp',
      server: 'atp://[::1]:5000',
      host: '::1',
      port: 5000,
      context: 'lab',
      url: 'atp://[::1]:5000/lab',
    });
  });

  for (const [written, canonical] of [
    ['atp://example.org', 'atp://example.org:4434/'],
    ['ATP://Example.ORG:80/Lab/', 'atp://example.org:80/Lab'],
    ['atp://example.org/default', 'atp://example.org:4434/'],
    ['atp://example.org/lab#0123', 'atp://example.org:4434/lab'],
    ['atp://[2001:DB8:0:0::1]', 'atp://[2001:db8::1]:4434/'],
    ['atp://bücher.example', 'atp://xn--bcher-kva.example:4434/'],
    ['ATPS://example.org/lab', 'atps://example.org:4434/lab'],
    ['HTTPS://Example.org:443/a/../aglets', 'https://example.org/aglets/'],
    ['http://example.org', 'http://example.org/'],
    ['http://[::1]:81/bücher//?context=lab#1', 'http://[::1]:81/b%C3%BCcher/?context=lab'],
    ['https://example.org/aglets?context=default', 'https://example.org/aglets/'],
  ]) {
    it(`writes ${written} as ${canonical}`, () => {
      expect(parseAtpAddress(written).url).to.equal(canonical);
      const { context, port, url } = parseAtpAddress(canonical);
      const ticket = new Ticket(canonical);
      expect([ticket.getFile(), ticket.getPort(), ticket.getDestination(), url]).to.eql([
        context,
        port,
        url,
        canonical,
      ]);
    });
  }

  it('refuses anything else, with an example', () => {
    const tails = ['', 'h:0', 'h:65536', 'h:x', 'me@h', 'h/a/b', 'h/..', 'h/a b', 'h?q', '::1', '[::g]', 'h\r\nx:y'];
    const tunnels = ['me:pw@h/', 'h/?q=1', 'h/?context=a/b', 'h/a b', `h/${'a'.repeat(300)}`].map(
      (tail) => `https://${tail}`,
    );
    for (const url of [
      '',
      'example.org:4434',
      'ftp://example.org',
      ...tunnels,
      ...tails.map((tail) => `atp://${tail}`),
    ]) {
      expect(() => parseAtpAddress(url), url)
        .to.throw(AtpError, 'atp://example.org:4434')
        .with.property('code', 'bad-address');
    }
  });
});
