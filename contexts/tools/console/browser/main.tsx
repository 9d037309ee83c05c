import './ui/theme.css';
import { render } from 'preact';
import { connect } from './live/connection.ts';
import { App } from './shell/app.tsx';
import { dropRepeatedPresses } from './ui/press-once.ts';

connect();
dropRepeatedPresses();
render(<App />, document.getElementById('app') as HTMLElement);
